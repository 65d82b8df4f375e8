(** Chapter 21: paper R's bounds for a deep stack are false. *)
From Lemmaformer Require Export Ch20_Block Ch21_Doubling.

(** * The class, and the printed terms *)

(** A complexity takes the shape p × L of the outputs, n, and a class. *)
Definition Complexity : Type :=
  forall T, nat -> nat -> nat -> (T -> nat -> sequence) -> R.
Definition either (complexity : Complexity) : Prop :=
  complexity = @rademacher1 \/ complexity = @rademacher2.

(** Blocks with zero attention, two neurons, B₁ = 1 and B₂ = 2. *)
Definition Layer : Type := { B | exists first second,
  frobenius 2 2 first <= 1 /\ frobenius 2 2 second <= 2 /\
  B = feed_forward_block REALS first second }.
(** Heads that are no longer than v/2. *)
Definition Reader : Type := { head : token | norm 2 head <= / sqrt 2 }.
(** A model for V words has a table, a layer for each depth, and a head. *)
Definition Model (V : nat) : Type := Table V * (nat -> Layer) * Reader.
Definition run_model {V} (eps : R) (D : nat) (M : Model V) : nat -> R :=
  let '(table, layers, head) := M in
  classify eps D (proj1_sig table) (fun k => proj1_sig (layers k))
    (proj1_sig head).

(** The book's s: no token of such a model grows longer. *)
Definition longest_token (D : nat) : R := sqrt 2 * (1 + 2 * INR D).
(** Embedding + D blocks + head, for ε_LN = 1. A term for each block's residual
    would turn the 8 into 9, and a constant factor covers that. *)
Definition printed_sum (n D : nat) : R :=
  let s := longest_token D in (2 + INR D * (8 * s) + s / sqrt 2) / sqrt (INR n).

(** * The printed claims *)

(** The first display, with any constant hidden in its "≈". *)
Definition linear_in_depth (complexity : Complexity) : Prop :=
  exists C, forall V D n w, (1 <= n)%nat -> distinct_words V n w ->
    complexity _ 1%nat 1%nat n
      (fun (M : Model V) i _ _ => run_model 1 D M (w i))
    <= C * printed_sum n D.

(** The second display at D = 1, with true complexities. Each term may be any
    bound on its part, on every sample that could reach it. Here c₁ = 1/√2. *)
Definition product_of_true_terms (complexity : Complexity) : Prop :=
  forall eps V n w embedding block head,
  0 < eps -> (1 <= n)%nat -> distinct_words V n w ->
  complexity _ 2%nat 1%nat n
    (fun (table : Table V) i _ => proj1_sig table (w i))
  <= embedding ->
  (forall Y : nat -> token, tokens_le 2 n Y (longest_token 1) ->
     complexity _ 2%nat 1%nat n
       (fun (B : Layer) i => small_block eps (proj1_sig B) (fun _ => Y i))
     <= block /\
     complexity _ 1%nat 1%nat n
       (fun (u : Reader) i _ _ => dot 2 (proj1_sig u) (Y i)) <= head) ->
  complexity _ 1%nat 1%nat n
    (fun (M : Model V) i _ _ => run_model eps 1 M (w i))
  <= embedding + head + / sqrt 2 * block.

(** The second display at D = 1, with the paper's formulas. The block's term
    is chapter 20's, on its kindest reading. A head of norm at most 1 reads the
    last token, so c₁ = 1, and it is charged for the longest output B_Z. The
    embedding gives the sample X, and its term may be any function of that. *)
Definition product_of_printed_terms (complexity : Complexity) : Prop :=
  exists embedding : nat -> nat -> nat -> (nat -> sequence) -> R,
  forall d H m W L n eps BW B1 B2 BX BY BZ (X : nat -> sequence),
  let block := block_class d H m W L eps BW B1 B2 X in
  (1 <= d /\ 1 <= H /\ 1 <= m /\ 1 <= W /\ 1 <= L /\ 1 <= n)%nat ->
  0 < eps /\ 0 < BW /\ 0 < B1 /\ 0 < B2 ->
  (forall b i, (i < n)%nat ->
     short_either_way d L eps (X i) BX /\
     short_either_way d L eps (after_attention d H m L eps (proj1_sig b) (X i))
       BY /\
     tokens_le d L (block b i) BZ) ->
  complexity _ 1%nat 1%nat n (fun (M : _ * {head | norm d head <= 1}) i _ _ =>
    dot d (proj1_sig (snd M)) (block (fst M) i (L - 1)%nat))
  <= embedding d L n X + BZ * sqrt (INR L / INR n)
     + (printed_block_formula H m L n eps BW B1 B2 BX BY
        + BX * sqrt (INR L / INR n)).

(** The bound on the risk, for words that are uniform on the vocabulary. The
    sum may be multiplied by any constant. *)
Definition end_to_end_bound : Prop :=
  exists C, forall V D n (label : nat -> bool) (loss : R -> R -> R)
    lambda delta,
  let E := uniform_on (seq 0 V) in
  let loss_of (M : Model V) x := loss (run_model 1 D M x) (sign (label x)) in
  (1 <= V)%nat -> (1 <= n)%nat -> 0 < delta < 1 ->
  (forall f y, 0 <= loss f y <= 1) ->
  (forall f f' b,
     Rabs (loss f (sign b) - loss f' (sign b)) <= lambda * Rabs (f - f')) ->
  with_probability (iid E O n) (1 - delta) (fun sample => forall M,
    E (loss_of M) <= sample_mean n (loss_of M) sample
      + 2 * lambda * (C * printed_sum n D)
      + sqrt (8 * ln (2 / delta) / INR n)).

(** * The class contains the doubling model, and is bounded *)

Lemma doubling_layer : exists B : Layer, proj1_sig B = doubling_block REALS.
Proof.
  unshelve eexists (exist _ (doubling_block REALS) _); [|reflexivity].
  destruct doubling_norms.
  do 2 eexists.
  eauto.
Qed.

Lemma doubling_reader : exists u : Reader, proj1_sig u = doubling_head REALS.
Proof.
  unshelve eexists (exist _ (doubling_head REALS) _); [|reflexivity].
  cbn beta.
  rewrite <- sqrt_inv.
  apply sqrt_le_1_alt.
  cbn.
  lra.
Qed.

Lemma doubling_is_a_model V (table : Table V) : exists M : Model V,
  forall eps D, run_model eps D M = classify eps D (proj1_sig table)
    (fun _ => doubling_block REALS) (doubling_head REALS).
Proof.
  destruct doubling_layer as [B <-], doubling_reader as [u <-].
  now exists (table, fun _ => B, u).
Qed.

Lemma tokens_stay_short V eps D (table : Table V) (layers : nat -> Layer) x :
  0 < eps -> (x < V)%nat ->
  norm 2 (in_turn (fun k => small_block eps (proj1_sig (layers k))) D
            (fun _ => proj1_sig table x) O) <= longest_token D.
Proof.
  intros Heps Hx.
  unfold longest_token.
  induction D as [|D IH]; cbn [in_turn].
  - eapply Rle_trans; [apply row_le_frobenius, Hx|].
    pose proof (proj2_sig table).
    cbn in *.
    lra.
  - destruct (proj2_sig (layers D)) as (first & second & B1 & B2 & ->).
    rewrite S_INR.
    eapply Rle_trans.
    + eapply norm_split; [|exact IH|].
      2: exact (block_step 2 1 1 2 1 eps _ _
           (in_turn (fun k => small_block eps (proj1_sig (layers k))) D
              (fun _ => proj1_sig table x)) O (le_n _)
           (feed_forward_block_step eps first second Heps B1 B2)).
      intros i _.
      unfold small_block at 1.
      cbn beta.
      ring.
    + lra.
Qed.

Lemma model_bounded V eps D x : 0 < eps -> (x < V)%nat ->
  is_bounded (fun M : Model V => run_model eps D M x).
Proof.
  intros Heps Hx.
  exists (/ sqrt 2 * longest_token D).
  intros [[table layers] [head short]].
  eapply Rle_trans; [apply abs_dot_le|].
  apply Rmult_le_compat; try apply norm_ge_0; [exact short|].
  now apply tokens_stay_short.
Qed.

(** * Complexity from below *)

(** A class that fits any signs with the margin z has complexity at least z. *)
Lemma fits_any_signs complexity {T} n (f : T -> nat -> R) z :
  either complexity -> (1 <= n)%nat ->
  (forall i, (i < n)%nat -> is_bounded (fun t => f t i)) ->
  (forall xi, exists t, forall i, (i < n)%nat -> f t i = sign (xi i) * z) ->
  z <= complexity T 1%nat 1%nat n (fun t i _ _ => f t i).
Proof.
  intros which Hn bounded fits.
  assert (sums : forall xi, is_bounded (fun t => signed_sum n (f t) xi)).
  { intros xi.
    bounds. }
  assert (mean : forall F, (forall xi t, signed_sum n (f t) xi <= F xi) ->
                           z <= signs n F / INR n).
  { intros F above.
    replace z with (signs n (fun _ => INR n * z) / INR n)
      by (rewrite signs_const; field; apply not_0_INR; lia).
    apply over_n, signs_le.
    intros xi.
    destruct (fits xi) as [t margin].
    eapply Rle_trans; [right | apply (above xi t)].
    rewrite <- Sum_const.
    apply Sum_ext.
    intros i Hi.
    rewrite margin by exact Hi.
    destruct (xi i); cbn; ring. }
  destruct which as [-> | ->].
  - rewrite rademacher1_of_numbers.
    apply mean.
    intros xi t.
    eapply Rle_trans; [apply Rle_abs|].
    apply (sup_ge (fun t => Rabs (signed_sum n (f t) xi))), bounded_abs, sums.
  - rewrite rademacher2_of_numbers.
    apply mean.
    intros xi t.
    apply (sup_ge (fun t => signed_sum n (f t) xi)), sums.
Qed.

Lemma models_fit complexity eps D n : either complexity -> 0 < eps ->
  (1 <= n)%nat ->
  in_turn (fun _ => push_out eps) D (/ sqrt (INR n))
  <= complexity _ 1%nat 1%nat n
    (fun (M : Model n) i _ _ => run_model eps D M i).
Proof.
  intros which Heps Hn.
  apply fits_any_signs; trivial.
  - intros i Hi.
    now apply model_bounded.
  - intros xi.
    destruct (signed_traces n n _ xi Hn (first_words n)) as [table traces].
    destruct (doubling_is_a_model n table) as [M same].
    exists M.
    intros i Hi.
    rewrite same, doubling_stack, traces by exact Hi.
    induction D as [|D IH]; cbn [in_turn]; [reflexivity|].
    rewrite IH.
    destruct (xi i); cbn [sign]; [now rewrite !Rmult_1_l|].
    assert (opposite : forall u, -1 * u = - u) by (intros; ring).
    now rewrite !opposite, push_out_opp.
Qed.

(** * The sum tends to 0, at a depth where the complexity is at least 1 *)

Lemma whole_number_above x : exists m : nat, x < INR m /\ 1 <= INR m.
Proof.
  destruct (archimed (Rabs x + 1)) as [above _].
  assert (0 < up (Rabs x + 1))%Z by (apply lt_IZR; abs).
  exists (Z.to_nat (up (Rabs x + 1))).
  rewrite INR_IZR_INZ, Z2Nat.id by lia.
  pose proof (Rle_abs x).
  pose proof (Rabs_pos x).
  lra.
Qed.

Lemma root_two_range : 1 <= sqrt 2 <= 1.5.
Proof. split; [apply le_sqrt | apply root_le]; lra. Qed.

Lemma ln_below x : 0 < x -> ln x <= x.
Proof.
  intros Hx.
  rewrite <- (ln_exp x) at 2.
  pose proof (exp_ineq1_le x).
  apply ln_monotone; lra.
Qed.

(** Take n = m⁶ and D = 6m. *)
Lemma printed_sum_small e : 0 < e -> exists n D,
  (1 <= n)%nat /\ ln (INR n) <= INR D /\ 2 / sqrt (INR n)
    <= printed_sum n D < e.
Proof.
  intros He.
  destruct (whole_number_above (1000 / e)) as (m & large & Hm).
  exists (m ^ 6)%nat, (6 * m)%nat.
  unfold printed_sum, longest_token.
  rewrite pow_INR, mult_INR.
  replace (INR 6) with 6 by (cbn; lra).
  split; [|split].
  - apply INR_le.
    rewrite pow_INR.
    now apply pow_R1_Rle.
  - rewrite ln_pow by lra.
    pose proof (ln_below (INR m)).
    cbn.
    lra.
  - set (x := INR m) in *.
    pose proof root_two_range as root.
    assert (cube : 0 < x ^ 3) by (apply pow_lt; lra).
    replace (x ^ 6) with (x ^ 3 * x ^ 3) by ring.
    rewrite sqrt_square by lra.
    replace (2 + _ + _) with (3 + 12 * x + sqrt 2 * (48 * x + 576 * (x * x)))
      by (field; lra).
    assert (square : x <= x * x) by nra.
    assert (0 <= sqrt 2 * (48 * x + 576 * (x * x)) <= 936 * (x * x))
      by (clear - root square Hm; nra).
    split.
    + apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat | lra].
    + apply Rmult_lt_reg_r with (x ^ 3); [exact cube|].
      unfold Rdiv at 1.
      rewrite Rmult_assoc, Rinv_l by lra.
      apply (Rmult_lt_compat_r (e * (x * x))) in large;
        [|apply Rmult_lt_0_compat; lra].
      replace (1000 / e * _) with (1000 * (x * x)) in large by (field; lra).
      lra.
Qed.

Lemma not_linear_in_depth complexity :
  either complexity -> ~ linear_in_depth complexity.
Proof.
  intros which [C claim].
  pose proof (Rabs_pos C) as nonneg.
  destruct (printed_sum_small (/ (Rabs C + 1))) as (n & D & Hn & deep & small);
    [apply Rinv_0_lt_compat; lra|].
  specialize (claim n D n _ Hn (first_words n)).
  pose proof (models_fit complexity 1 D n which Rlt_0_1 Hn) as fits.
  pose proof (deep_enough n D Hn deep) as one.
  unfold doubled in one.
  assert (C * printed_sum n D < 1); [|lra].
  pose proof (Rdiv_lt_0_compat 2 _ Rlt_0_2 (root_count_pos n Hn)).
  pose proof (Rle_abs C).
  assert ((Rabs C + 1) * / (Rabs C + 1) = 1) by (field; lra).
  clear claim fits one.
  nra.
Qed.

(** * The parts have small complexities *)

(** A class of linear maps of K fixed features, with at most two outputs. *)
Lemma linear_in_features complexity {T} (t0 : T) p K n (v :
  T -> nat -> sequence)
    (map : T -> nat -> token) (features : nat -> token) C F :
  either complexity -> (1 <= n)%nat -> (p <= 2)%nat ->
  (forall t i a, (i < n)%nat -> (a < p)%nat ->
     v t i O a = dot K (map t a) (features i)) ->
  (forall t, frobenius p K (map t) <= C) -> tokens_le K n features F ->
  complexity T p 1%nat n v <= 2 * C * F / sqrt (INR n).
Proof.
  intros which Hn Hp linear small short.
  pose proof (root_count_pos n Hn) as root.
  pose proof (lt_0_INR n Hn) as n_pos.
  pose proof (Rle_trans _ _ _ (frobenius_ge_0 _ _ _) (small t0)) as HC.
  pose proof (Rle_trans _ _ _ (norm_ge_0 _ _) (short O Hn)) as HF.
  (* It is enough to bound the supremum by C times a norm of signed sums. *)
  assert (enough : forall N q (u : nat -> nat -> nat -> R)
      (G : (nat -> bool) -> T -> R), (q <= 2)%nat ->
    (forall a k, (a < q)%nat ->
       Sum N (fun r => u a k r ^ 2) =
         Sum n (fun i => features i k * features i k)) ->
    (forall xi t, G xi t
      <= C * frobenius q K (fun a k => signed_sum N (u a k) xi)) ->
    signs N (fun xi => sup (G xi)) / INR n <= 2 * C * F / sqrt (INR n)).
  { intros N q u G Hq%le_INR squares below.
    replace (2 * C * F / _) with (C * (2 * F * sqrt (INR n)) / INR n)
      by (rewrite <- (sqrt_sqrt (INR n)) at 2 by lra; field; lra).
    apply over_n.
    eapply Rle_trans; [apply signs_le; intros xi; apply (sup_le t0), below|].
    rewrite signs_scal.
    apply Rmult_le_compat_l; [exact HC|].
    eapply Rle_trans;
      [|eapply Rle_trans; [apply (mean_norm_of_signed_sums N q K u)|]].
    - apply signs_le.
      intros xi.
      apply sqrt_le_1_alt.
      do 2 (apply Sum_le; intros).
      lra.
    - apply root_le; [apply Rmult_le_pos; lra|].
      apply Rle_trans with (Sum q (fun _ => Sum n (fun _ => F * F))).
      + apply Sum_le.
        intros a Ha.
        rewrite (Sum_ext K _ _ (fun k _ => squares a k Ha)), Sum_swap.
        apply Sum_le.
        intros i Hi.
        fold (dot K (features i) (features i)).
        rewrite <- norm_sqr.
        apply Rmult_le_compat; auto using norm_ge_0.
      + rewrite !Sum_const.
        rewrite <- (sqrt_sqrt (INR n)) at 1 by lra.
        pose proof (pow2_ge_0 (F * sqrt (INR n))) as square.
        apply (Rmult_le_compat_r _ _ _ square) in Hq.
        cbn in Hq.
        lra. }
  (* The signed sum of row a is that row of the map, times the features' sum. *)
  assert (rows : forall t a (s : nat -> R), (a < p)%nat ->
    Sum n (fun i => s i * v t i O a) =
    dot K (map t a) (fun k => Sum n (fun i => s i * features i k))).
  { intros t a s Ha.
    rewrite dot_Sum_r.
    apply Sum_ext.
    intros i Hi.
    now rewrite dot_scal_r, linear. }
  destruct which as [-> | ->].
  - apply (enough n 1%nat (fun _ k i => features i k)); [lia | |].
    + intros.
      apply Sum_ext.
      intros.
      ring.
    + intros xi t.
      rewrite Sum_of_one.
      unfold frobenius.
      rewrite Sum_of_one.
      eapply Rle_trans;
        [right | apply
          (op_norm_weaken _ _ _ _ _ (op_norm_le_frobenius _ _ _) (small t))].
      unfold norm.
      f_equal.
      apply Sum_ext.
      intros a Ha.
      unfold signed_sum, times.
      rewrite rows by exact Ha.
      ring.
  - (* Row a has the signs number a, p + a, 2p + a, ... *)
    assert (picks : forall a (f : nat -> nat -> R), (a < p)%nat ->
      Sum (n * 1 * p) (fun r => axis REALS a (r mod p) * f r (r / p)%nat) =
      Sum n (fun i => f (i * p + a)%nat i)).
    { intros a f Ha.
      rewrite Nat.mul_1_r, Sum_rows.
      apply Sum_ext.
      intros i _.
      rewrite <- (Sum_axis p a (fun b => f (i * p + b)%nat i) Ha).
      apply Sum_ext.
      intros b Hb.
      now rewrite <- (Nat.div_unique (i * p + b) p i b),
        <- (Nat.mod_unique (i * p + b) p i b) by lia. }
    set (u a k r := axis REALS a (r mod p) * features (r / p)%nat k).
    apply (enough (n * 1 * p)%nat p u); [exact Hp | |].
    + intros a k Ha.
      rewrite <- (picks a (fun _ i => _ * _) Ha).
      apply Sum_ext.
      intros r _.
      unfold u, axis.
      destruct (_ =? _)%nat; cbn; ring.
    + intros xi t.
      set (total a k := signed_sum _ (u a k) xi).
      apply Rle_trans with (Sum p (fun a => dot K (map t a) (total a))).
      * right.
        rewrite (Sum_ext n _ _ (fun i _ => Sum_of_one _)), Sum_swap.
        apply Sum_ext.
        intros a Ha.
        rewrite rows by exact Ha.
        apply dot_agree.
        intros k _.
        symmetry.
        transitivity
          (Sum n (fun i => sign (xi (i * p + a)%nat) * features i k)).
        -- rewrite <- (picks a (fun r i => sign (xi r) * features i k) Ha).
           apply Sum_ext.
           intros.
           unfold u.
           ring.
        -- apply Sum_ext.
           intros i _.
           now rewrite Nat.mul_1_r, Nat.add_0_r.
      * eapply Rle_trans; [apply Sum_le; intros; apply dot_le|].
        eapply Rle_trans; [apply (dot_le p (fun a => norm K (map t a)))|].
        rewrite <- !frobenius_rows.
        apply Rmult_le_compat_r; [apply frobenius_ge_0 | apply small].
Qed.

Lemma four_small_entries x c : (forall k, (k < 4)%nat -> Rabs (x k) <= c) ->
  norm 4 x <= 4 * c.
Proof.
  intros small.
  eapply Rle_trans; [apply norm_le_Sum_abs|].
  eapply Rle_trans; [apply Sum_le, small|].
  cbn.
  lra.
Qed.

Lemma relu_of_product s t :
  relu (s * t) = relu t * relu s + relu (- t) * relu (- s).
Proof.
  unfold relu, Rmax.
  repeat destruct Rle_dec; nra.
Qed.

(** In the plane, a block is linear in the token, σ(s) and σ(−s). *)
Lemma layers_are_simple complexity eps n Y : either complexity -> 0 < eps ->
  (1 <= n)%nat -> tokens_le 2 n Y 5 ->
  complexity _ 2%nat 1%nat n
    (fun (B : Layer) i => small_block eps (proj1_sig B) (fun _ => Y i))
  <= 2 * 48 * 20 / sqrt (INR n).
Proof.
  intros which Heps Hn short.
  destruct doubling_layer as [B0 _].
  set (answer (B : PreLNBlock R) a c := Sum 2 (fun r => weight (AF2 B) a r *
    relu (c * (weight (AF1 B) r 0%nat - weight (AF1 B) r 1%nat)))).
  apply (linear_in_features complexity B0 2 4 n _
    (fun B a k => nth k [axis REALS a 0; axis REALS a 1;
                         answer (proj1_sig B) a 1;
                           answer (proj1_sig B) a (-1)] 0)
    (fun i k => nth k [Y i 0%nat; Y i 1%nat; relu (squashed eps (Y i));
                       relu (- squashed eps (Y i))] 0)); trivial.
  - intros [B (first & second & B1 & B2 & ->)] i a _ Ha.
    cbn [proj1_sig].
    rewrite feed_forward_block_acts, <- (Sum_axis 2 a (Y i) Ha).
    assert (opposite : forall u, -1 * u = - u) by (intros; ring).
    unfold answer, dot, Sum.
    cbn [seq sum nth feed_forward_block AF1 AF2 weight].
    rewrite !opposite, !Rmult_1_l, !(relu_of_product (squashed _ _)).
    ring.
  - intros [B (first & second & B1 & B2 & ->)].
    cbn [proj1_sig].
    assert (entries : forall (M : nat -> token) c r k, frobenius 2 2 M <= c ->
                      (r < 2)%nat -> (k < 2)%nat -> Rabs (M r k) <= c).
    { intros M c r k small Hr Hk.
      eapply Rle_trans; [apply entry_le, Hk|].
      eapply Rle_trans; [apply row_le_frobenius, Hr | exact small]. }
    eapply Rle_trans; [apply (frobenius_le_rows 2 4 _ (4 * 8)); [lra|]|].
    2: { change (INR 2) with 2.
         pose proof root_two_range.
         lra. }
    intros a Ha.
    apply four_small_entries.
    assert (answers : forall c, c = 1 \/ c = -1 ->
      Rabs (answer (feed_forward_block REALS first second) a c) <= 8).
    { intros c unit.
      unfold answer.
      rewrite Sum_two.
      cbn [feed_forward_block AF1 AF2 weight].
      replace 8 with (2 * 2 + 2 * 2) by ring.
      eapply Rle_trans; [apply Rabs_triang|].
      assert (neuron : forall r, (r < 2)%nat ->
        Rabs (relu (c * (first r 0%nat - first r 1%nat))) <= 2).
      { intros r Hr.
        pose proof (entries _ _ r 0%nat B1 Hr ltac:(lia)) as one.
        pose proof (entries _ _ r 1%nat B1 Hr ltac:(lia)) as two.
        clear - one two unit.
        destruct unit as [-> | ->]; relus; abs. }
      apply Rplus_le_compat; rewrite Rabs_mult;
        apply Rmult_le_compat; auto using Rabs_pos. }
    pose proof (axis_range a 0) as one.
    pose proof (axis_range a 1) as two.
    intros [|[|[|[|k]]]] Hk; cbn [nth]; auto; try lia; rewrite Rabs_pos_eq; lra.
  - intros i Hi.
    replace 20 with (4 * 5) by ring.
    apply four_small_entries.
    assert (squash : Rabs (squashed eps (Y i)) <= 1.5).
    { rewrite <- (proj1 (normalize_plane _ _)).
      eapply Rle_trans; [apply (entry_le 2); lia|].
      eapply Rle_trans; [apply normalize_short; auto | apply root_two_range]. }
    intros [|[|[|[|k]]]] Hk; cbn [nth]; try lia.
    1, 2: eapply Rle_trans; [apply (entry_le 2); lia | now apply short].
    all: clear - squash; relus; abs.
Qed.

Lemma square_count (z : Z) : (0 < z)%Z ->
  exists n, (1 <= n)%nat /\ sqrt (INR n) = IZR z.
Proof.
  intros Hz.
  exists (Z.to_nat (z * z)).
  split; [nia|].
  rewrite INR_IZR_INZ, Z2Nat.id, mult_IZR by nia.
  apply sqrt_square, IZR_le.
  lia.
Qed.

(** A small ε_LN makes one block steep, and the parts do not notice. *)
Lemma not_product_of_true_terms complexity :
  either complexity -> ~ product_of_true_terms complexity.
Proof.
  intros which claim.
  destruct (square_count 10000 eq_refl) as (n & Hn & root).
  pose proof root_two_range as two.
  assert (half : 0 < / sqrt 2 <= 1).
  { split; [apply Rinv_0_lt_compat; lra|].
    rewrite <- Rinv_1.
    apply Rinv_le_contravar; lra. }
  set (eps := 9 / 16 / 10000 ^ 2).
  assert (Heps : 0 < eps) by (unfold eps; lra).
  pose proof (models_fit complexity eps 1 n which Heps Hn) as fits.
  rewrite root in fits.
  cbn [in_turn] in fits.
  unfold push_out in fits.
  replace (_ + eps) with (/ 8000 * / 8000) in fits by (unfold eps; lra).
  rewrite sqrt_square in fits by lra.
  unfold Rdiv in fits.
  rewrite Rinv_inv in fits.
  refine (Rlt_irrefl _ (Rle_lt_trans _ _ _ (Rle_trans _ _ _ fits
    (claim eps n n _ (2 * sqrt 2 * 1 / sqrt (INR n))
      (2 * 48 * 20 / sqrt (INR n))
       (2 * 1 * 5 / sqrt (INR n)) Heps Hn (first_words n) _ _)) _)).
  - (* A lookup is a linear map of a unit vector. *)
    destruct (faint_traces n n (fun i => i) Nat.even Hn) as [table0 _].
    apply (linear_in_features complexity table0 2 n n _
             (fun table => transpose (proj1_sig table)) (axis REALS)); trivial.
    + intros table i a Hi _.
      now rewrite dot_comm, dot_axis.
    + intros table.
      rewrite frobenius_transpose.
      exact (proj2_sig table).
    + intros i Hi.
      apply root_le; [lra|].
      rewrite dot_axis, axis_same; trivial.
      lra.
  - intros Y reachable.
    assert (short : tokens_le 2 n Y 5).
    { intros i Hi%reachable.
      unfold longest_token in Hi.
      cbn [INR] in Hi.
      lra. }
    split; [now apply layers_are_simple|].
    destruct doubling_reader as [u0 _].
    apply (linear_in_features complexity u0 1 2 n _ (fun u _ => proj1_sig u) Y);
      auto.
    intros [u small].
    unfold frobenius.
    rewrite Sum_of_one.
    apply (Rle_trans _ _ _ small), half.
  - rewrite root.
    lra.
Qed.

(** * The printed block formula is too small *)

Lemma block_output_short n B b i j : (1 <= n)%nat -> (i < n)%nat ->
  let d := (2 * (2 + n))%nat in
  norm d (block_class d 1 1 2 2 1 1 1 B (choice_input n) b i j)
  <= (1 + 1 / sqrt 2) * sqrt (INR d) + B * sqrt (INR d).
Proof.
  intros Hn Hi d.
  destruct b as [b within].
  eapply Rle_trans; [apply norm_plus|].
  cbn [proj1_sig].
  apply Rplus_le_compat; [exact (middle_is_short n Hn B b i j within Hi)|].
  destruct within as (_ & -> & no_bias & _ & _ & first & second).
  rewrite plain_norm_is.
  eapply Rle_trans.
  - eapply affine_short;
      [exact (op_norm_weaken _ _ _ _ _ (op_norm_le_frobenius _ _ _) second)|].
    eapply Rle_trans; [apply relu_shorter|].
    eapply affine_short;
      [exact (op_norm_weaken _ _ _ _ _ (op_norm_le_frobenius _ _ _) first)|].
    apply normalize_short; [lia | lra].
  - rewrite !norm_zero by (intros; apply no_bias; cbn; tauto).
    fold d.
    lra.
Qed.

(** Follow the block of Proposition 20.9 by a head that reads the direction
    b. *)
Lemma not_product_of_printed_terms complexity :
  either complexity -> ~ product_of_printed_terms complexity.
Proof.
  intros which [embedding claim].
  destruct (square_count 100 eq_refl) as (n & Hn & root).
  destruct (raw_input_does_not_help n Hn) as (other & rest & _ & formula).
  replace (2 * n + 4)%nat with (2 * (2 + n))%nat in formula by lia.
  set (d := (2 * (2 + n))%nat) in *.
  set (X := choice_input n).
  set (BX := sqrt (INR d)) in *.
  set (BY := (1 + 1 / sqrt 2) * BX) in *.
  assert (long : 1 <= BX)
    by (apply le_sqrt; rewrite Rmult_1_l; apply (le_INR 1); lia).
  (* Take B so large that the terms without it do not matter. *)
  set (others :=
    embedding d 2%nat n X + rest + (BX + BY) * sqrt (INR 2 / INR n)).
  destruct (whole_number_above (100 * others)) as (k & large & HB).
  set (B := INR k) in *.
  assert (nonneg : 0 <= B) by lra.
  destruct (formula B nonneg) as (_ & _ & _ & printed).
  clear formula.
  destruct (block_adds_sign n Hn B nonneg) as (z & margin & adds).
  fold d BX in margin.
  refine (Rlt_irrefl z (Rle_lt_trans _ _ _ (Rle_trans _ _ _ _
    (claim d 1 1 2 2 n 1%R 1%R 1%R B BX BY (BY + B * BX)%R X _ _ _)%nat) _));
    [| lia | lra | |].
  - apply fits_any_signs; trivial.
    + intros i Hi.
      exists (1 * (BY + B * BX)).
      intros [b [head short]].
      eapply Rle_trans; [apply abs_dot_le|].
      apply Rmult_le_compat; try apply norm_ge_0; [exact short|].
      now apply block_output_short.
    + intros xi.
      assert (unit : norm d (in_pairs (axis REALS 0)) <= 1)
        by (right; apply pair_direction_unit; lia).
      exists (exist _ _ (choosing_block_within n Hn xi B nonneg),
              exist (fun head => norm d head <= 1) _ unit).
      intros i Hi.
      unfold block_class.
      cbn [fst snd proj1_sig].
      rewrite (dot_agree _ _ _ _ (fun c _ => adds xi i _ c Hi)).
      unfold d.
      rewrite dot_move, dot_in_pairs, dot_axis by lia.
      unfold choice_input.
      rewrite dot_combination, axis_same, !axis_other by lia.
      ring.
  - intros b i Hi.
    split; [split | split].
    + intros j _.
      right.
      now apply input_length.
    + intros j _.
      apply normalize_short; [lia | lra].
    + exact (middle_either_way n Hn B _ i (proj2_sig b) Hi).
    + intros j _.
      now apply block_output_short.
  - unfold others in large.
    revert printed large.
    rewrite !sqrt_div_alt, root by now apply lt_0_INR.
    fold BX.
    change (INR 2) with 2.
    pose proof root_two_range as two.
    assert (B <= B * BX) by (clear - HB long; nra).
    assert (B * BX * sqrt 2 <= B * BX * 1.5) by (apply Rmult_le_compat_l; lra).
    lra.
Qed.

(** * The refutations *)

(** Refutation of R-deep. *)
Theorem printed_depth_bounds_are_false : forall complexity : Complexity,
  complexity = @rademacher1 \/ complexity = @rademacher2 ->
  ~ linear_in_depth complexity /\
  ~ product_of_true_terms complexity /\ ~ product_of_printed_terms complexity.
Proof.
  auto using not_linear_in_depth, not_product_of_true_terms,
    not_product_of_printed_terms.
Qed.
(** Reading of R-deep: The second display is refuted on both of its readings.
    With true complexities it is asked, like the first, only of the small
    classes that the chapter uses. With the paper's formulas it is asked of all
    one-block models with unit gains and no shifts or biases. The examples take
    more samples than the chapter's, so that crude bounds on the parts are
    enough. *)

(** Refutation of R-end-to-end. *)
Theorem printed_risk_bound_is_false : ~ end_to_end_bound.
Proof.
  intros [C claim].
  pose proof (Rabs_pos C) as nonneg.
  destruct (printed_sum_small (/ (25 * (Rabs C + 1))))
    as (n & D & Hn & deep & tiny); [apply Rinv_0_lt_compat; lra|].
  pose proof (lt_0_INR n Hn) as n_pos.
  pose proof (root_count_pos n Hn) as root.
  assert (small : 2 / sqrt (INR n) < / 25 /\ C * printed_sum n D < / 25).
  { pose proof (Rdiv_lt_0_compat 2 _ Rlt_0_2 root) as positive.
    pose proof (Rle_abs C) as above.
    assert ((Rabs C + 1) * / (25 * (Rabs C + 1)) = / 25) as cancel
      by (field; lra).
    clear - nonneg tiny positive above cancel.
    assert ((Rabs C + 1) * printed_sum n D < / 25) by nra.
    split; nra. }
  assert (laws : expectation (iid (uniform_on (seq 0 (n + n))) O n)).
  { apply iid_expectation, average_expectation, uniform_average.
    destruct n; [lia | easy]. }
  lapply (claim (n + n)%nat D n Nat.even ramp_loss 1 (/ 20) ltac:(lia) Hn
            ltac:(lra)).
  2: { intros f y.
       unfold ramp_loss, Rmin, Rmax.
       repeat destruct Rle_dec; lra. }
  intros likely.
  unfold with_probability in likely.
  rewrite Pr_always in likely; [| exact laws |].
  - lapply likely; [lra|].
    clear.
    intros f f' b.
    unfold ramp_loss, Rmin, Rmax.
    destruct b; cbn [sign]; repeat destruct Rle_dec; abs.
  - (* It fails on every sample: the bound is below 1/2, and the risk is not. *)
    clear likely claim.
    intros sample holds.
    destruct (stable_overfitting (n + n) n D Nat.even ltac:(lia) Hn
                (or_intror deep) sample) as (table & fitted & risky).
    destruct (doubling_is_a_model _ table) as [M same].
    specialize (holds M).
    rewrite same in holds.
    unfold doubling_model in *.
    rewrite fitted in holds.
    replace (INR n / INR (n + n)) with (/ 2) in risky
      by (rewrite plus_INR; field; lra).
    assert (sqrt (8 * ln (2 / / 20) / INR n) <= 18 / sqrt (INR n)); [|lra].
    rewrite sqrt_div_alt by exact n_pos.
    apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
    replace (2 / / 20) with 40 by field.
    apply root_le; [lra|].
    pose proof (ln_below 40).
    lra.
Qed.
(** Reading of R-end-to-end: The bound fails even if R, the chapter's first sum,
    is multiplied by any constant. That covers a term for each block's residual.
    The terms are large enough for either complexity, so one refutation serves
    for both. *)
