(** Chapter 23: a bound on the slope at a given input. *)
From Lemmaformer Require Export Ch23_Overlap.

(** * The number G *)

(** The three ways to move a head. *)
Inductive Part := Values | Queries | Keys.
(** The map through which each reads the tokens. *)
Definition read_by (part : Part) (Q K V : Affine R) : Affine R :=
  match part with Values => V | Queries => Q | Keys => K end.

(** The numbers g_V, g_Q and g_K of a head that sees Z and writes through the
    d × m matrix W_O. *)
Definition part_size d m n sees (Q K V : Affine R) (W_O : nat -> token)
    (Z : sequence) (kappa : nat -> R) (part : Part) : R :=
  let q := mapped d Q Z in let k := mapped d K Z in let v := mapped d V Z in
  let p := head_shares m n sees q k in
  let u j l := times m W_O (fun a => v l a - attention m n sees q k v j a) in
  let c j l := norm d (u j l) * norm d (times m (transpose (weight K)) (q j)) in
  match part with
  | Values => op_norm n n (fun j l => p j l * kappa l)
              * op_norm d d (fun i => times m (transpose (weight V)) (W_O i))
  | Queries => Max n (fun j => kappa j / sqrt (INR m) * op_norm d d (fun i b =>
      Sum n (fun l =>
        p j l * u j l i * times m (transpose (weight Q)) (k l) b)))
  | Keys => / sqrt (INR m) * op_norm n n (fun j l => p j l * kappa l * c j l)
  end.

(** The columns of W_O that read head h. *)
Definition own_columns (m h : nat) (A : Affine R) : nat -> token :=
  fun i a => weight A i (h * m + a)%nat.
(** Π projects on a subspace of ℝ^d that holds the m vectors x. *)
Definition projects_on_span (d m : nat) (P x : nat -> token) : Prop :=
  orthogonal_projection d P /\
  forall a, (a < m)%nat -> agree d (times d P (x a)) (x a).
(** A sum over the 3H terms. *)
Definition over_terms (H : nat) (f : nat -> Part -> R) : R :=
  Sum H (fun h => f h Values + f h Queries + f h Keys).

(** A neuron with the input a is on its kink. *)
Definition on_kink (act : Activation) (a : R) : Prop := act = ReLU /\ a = 0.
(** The slope it is given: 0 or 1 on the kink, and the derivative off it. *)
Definition neuron_slope (act : Activation) (a s : R) : Prop :=
  on_kink act a /\ (s = 0 \/ s = 1) \/
  ~ on_kink act a /\ derivable_pt_lim (activate act) a s.
(** ‖W₂ Δ W₁‖_F + E at the token z, where Δ has the diagonal [Delta]. *)
Definition token_gain d W act (first second : Affine R) (z Delta : token) : R :=
  let W_1 := weight first in let W_2 := weight second in
  frobenius d d (fun i b => Sum W (fun r => W_2 i r * Delta r * W_1 r b))
  + Sum W (fun r => one_if (on_kink act (affine d first z r))
                    * (norm d (W_1 r) * norm d (transpose W_2 r))).

(** G is the theorem's number, for some choice of the projections, or of the
    slopes on kinks. The branch F sees Z. *)
Definition local_gain d n (F : Branch) (Z : sequence) (kappa : nat -> R) G :=
  match F with
  | Heads H m sees Q K V O' => exists P P' : nat -> Part -> nat -> token,
      (forall h part, (h < H)%nat ->
         projects_on_span d m (P h part) (transpose (own_columns m h O')) /\
         projects_on_span d m (P' h part)
           (weight (own m h (read_by part Q K V)))) /\
      let g h := part_size d m n sees (own m h Q) (own m h K) (own m h V)
                   (own_columns m h O') Z kappa in
      let overlap P := op_norm d d (fun a b =>
        over_terms H (fun h part => g h part * P h part a b)) in
      G = sqrt (overlap P) * sqrt (overlap P')
  | Neurons W act first second => exists Delta : nat -> token,
      (forall j r, (j < n)%nat -> (r < W)%nat ->
         neuron_slope act (affine d first (Z j) r) (Delta j r)) /\
      G = Max n (fun j =>
            kappa j * token_gain d W act first second (Z j) (Delta j))
  end.

(** * Three ways to move a head *)

Lemma times_as_Sum d W x r : times d W x r = Sum d (fun i => W r i * x i).
Proof. reflexivity. Qed.

Lemma times_combination d n W (c : nat -> R) (x : nat -> token) i :
  times d W (fun a => Sum n (fun l => c l * x l a)) i =
  Sum n (fun l => c l * times d W (x l) i).
Proof.
  unfold times.
  rewrite (dot_Sum_r d _ n (fun l a => c l * x l a)).
  apply Sum_ext.
  intros.
  apply dot_scal_r.
Qed.

(** Output j is no longer than entry j of M, applied to the lengths ‖w_l‖. *)
Lemma mixing_bound n d M c (Y w : sequence) : 0 <= c ->
  (forall j, (j < n)%nat ->
     norm d (Y j) <= c * times n M (fun l => norm d (w l)) j) ->
  frobenius n d Y <= c * op_norm n n M * frobenius n d w.
Proof.
  intros Hc each.
  rewrite !frobenius_rows, Rmult_assoc.
  eapply Rle_trans; [|apply Rmult_le_compat_l, op_norm_bounds; exact Hc].
  apply norm_le_scaled; [exact Hc|].
  intros j Hj.
  rewrite Rabs_pos_eq by nonnegative.
  apply Rle_trans with (1 := each j Hj).
  apply (Rmult_le_compat_l _ _ _ Hc), Rle_abs.
Qed.

Section ThreeParts.
Variables (d m n : nat) (sees : Mask) (Q K V : Affine R) (W_O : nat -> token).
Variables (Z : sequence) (kappa : nat -> R).
Local Notation q := (mapped d Q Z).
Local Notation k := (mapped d K Z).
Local Notation v := (mapped d V Z).
Local Notation p := (head_shares m n sees q k).
Local Notation root := (sqrt (INR m)).
Local Notation size := (part_size d m n sees Q K V W_O Z kappa).

(** Each part is W_O times a combination of vectors. Here x is what it reads. *)
Definition part_coefficient (part : Part) (x : sequence) (j l : nat) : R :=
  match part with
  | Values => p j l * kappa l
  | Queries => p j l * kappa j / root * dot m (k l) (x j)
  | Keys => p j l * kappa l / root * dot m (q j) (x l)
  end.
Definition part_direction (part : Part) (x : sequence) (j l : nat) : token :=
  match part with
  | Values => x l
  | _ => fun a => v l a - attention m n sees q k v j a
  end.
Definition part_map (part : Part) (w : sequence) : sequence :=
  let x := linear_map d (read_by part Q K V) w in
  fun j => times m W_O (fun a =>
    Sum n (fun l => part_coefficient part x j l * part_direction part x j l a)).

Lemma parts_add_up w j i :
  times m W_O (head_velocity d m n sees Q K V Z
    (fun l i => kappa l * w l i) j) i
  = part_map Values w j i + part_map Queries w j i + part_map Keys w j i.
Proof.
  unfold part_map, times.
  rewrite <- !dot_plus_r.
  apply dot_agree.
  intros a _.
  assert (scaled : forall A l, linear_map d A (fun l i => kappa l * w l i) l =
                               fun a => kappa l * linear_map d A w l a).
  { intros.
    extensionality r.
    apply times_scal. }
  unfold head_velocity, by_values, by_queries, by_keys, by_scores.
  rewrite <- !Sum_plus.
  apply Sum_ext.
  intros l _.
  cbn [part_coefficient part_direction read_by].
  rewrite !scaled, (dot_comm m _ (k l)), !dot_scal_r.
  unfold Rdiv.
  ring.
Qed.

Lemma part_is_linear part w c w' j i :
  part_map part (fun l b => w l b + c * w' l b) j i =
  part_map part w j i + c * part_map part w' j i.
Proof.
  unfold part_map, times.
  rewrite <- dot_move.
  apply dot_agree.
  intros a _.
  set (A := read_by part Q K V).
  replace (linear_map d A (fun l b => _))
    with (fun l r => linear_map d A w l r + c * linear_map d A w' l r)
    by (extensionality l; extensionality r; symmetry; apply dot_move).
  rewrite <- Sum_scal, <- Sum_plus.
  apply Sum_ext.
  intros l _.
  destruct part; cbn [part_coefficient part_direction]; rewrite ?dot_move; ring.
Qed.

Lemma part_reads part w w' j i :
  (forall l, agree m (linear_map d (read_by part Q K V) w l)
                     (linear_map d (read_by part Q K V) w' l)) ->
  part_map part w j i = part_map part w' j i.
Proof.
  intros same.
  apply dot_agree.
  intros a Ha.
  apply Sum_ext.
  intros l _.
  destruct part; cbn [part_coefficient part_direction].
  - now rewrite (same l a Ha).
  - now rewrite (dot_agree _ _ _ _ (same j)).
  - now rewrite (dot_agree _ _ _ _ (same l)).
Qed.

Lemma part_size_ge_0 part : 0 <= size part.
Proof.
  pose proof (inverse_root_ge_0 (INR m)).
  destruct part; cbn [part_size]; nonnegative.
Qed.

Hypothesis mask : sees_something n sees.
Hypothesis kappa_ge_0 : forall l, 0 <= kappa l.

Lemma part_bound part w :
  frobenius n d (part_map part w) <= size part * frobenius n d w.
Proof.
  pose proof (inverse_root_ge_0 (INR m)) as scale.
  assert (share : forall j l, (j < n)%nat -> (l < n)%nat ->
    0 <= p j l * kappa l).
  { intros j l Hj Hl.
    apply Rmult_le_pos; [|easy].
    now apply (head_probabilities m n sees q k mask j Hj). }
  unfold part_map.
  erewrite frobenius_ext by (intros; apply times_combination).
  cbn beta.
  destruct part; cbn [part_size part_coefficient part_direction read_by].
  - (* Apply W_O W_V to every token, and then mix the tokens. *)
    rewrite (Rmult_comm (op_norm n n _)).
    apply mixing_bound; [nonnegative|].
    intros j Hj.
    eapply Rle_trans; [apply norm_Sum|].
    rewrite times_as_Sum, <- Sum_scal.
    apply Sum_le.
    intros l Hl.
    cbn beta.
    rewrite norm_scal, Rabs_pos_eq by auto.
    set (OV i := times m (transpose (weight V)) (W_O i)).
    rewrite (norm_ext d _ (times d OV (w l)))
      by (intros; symmetry; apply dot_transpose).
    eapply Rle_trans;
      [apply Rmult_le_compat_l, op_norm_stretch, Rle_refl; auto | right; ring].
  - (* Output j depends on w_j alone. *)
    apply frobenius_le_scaled; [nonnegative|].
    intros j Hj.
    eapply Rle_trans.
    2: { apply Rmult_le_compat_r; [nonnegative | apply (Max_term n _ j Hj)]. }
    cbn beta.
    set (M := fun i b => Sum n _).
    assert (0 <= kappa j / root) by now apply Rmult_le_pos.
    rewrite (norm_ext d _ (fun i => kappa j / root * times d M (w j) i)).
    + rewrite norm_scal, Rabs_pos_eq, (Rmult_assoc (_ / _)) by assumption.
      apply Rmult_le_compat_l; [assumption | apply op_norm_bounds].
    + intros i _.
      unfold M.
      rewrite times_Sum, <- Sum_scal.
      apply Sum_ext.
      intros l _.
      unfold linear_map.
      rewrite <- dot_transpose.
      unfold times at 3.
      rewrite !(dot_comm d _ (w j)), dot_scal_r.
      unfold Rdiv.
      ring.
  - (* The keys. *)
    apply mixing_bound; [exact scale|].
    intros j Hj.
    eapply Rle_trans; [apply norm_Sum|].
    rewrite times_as_Sum, <- Sum_scal.
    apply Sum_le.
    intros l Hl.
    unfold linear_map.
    assert (0 <= p j l * kappa l / root) by (apply Rmult_le_pos; auto).
    rewrite norm_scal, Rabs_mult, Rabs_pos_eq, <- dot_transpose by assumption.
    eapply Rle_trans.
    + apply Rmult_le_compat_r; [nonnegative|].
      apply Rmult_le_compat_l; [assumption | apply abs_dot_le].
    + right.
      unfold Rdiv.
      ring.
Qed.
End ThreeParts.

(** Twin of lem-three-parts. *)
Theorem three_ways_to_move_a_head :
  forall (d m L : nat) (sees : Mask) (Q K V : Affine R) (W_O : nat -> token)
    (Z : sequence) (kappa : nat -> R),
  (1 <= m)%nat -> sees_something L sees -> (forall l, 0 <= kappa l) ->
  exists J : Part -> sequence -> sequence,
  (forall (path : R -> sequence) (w : sequence), path 0 = Z ->
     (forall l i, derivable_pt_lim (fun t => path t l i) 0 (kappa l * w l i)) ->
     forall j i, (j < L)%nat -> derivable_pt_lim
       (fun t => times m W_O (head_output d m L sees Q K V (path t) j) i) 0
       (J Values w j i + J Queries w j i + J Keys w j i)) /\
  forall part w, let W := weight (read_by part Q K V) in
    (forall c w' j i, J part (fun l b => w l b + c * w' l b) j i
                      = J part w j i + c * J part w' j i) /\
    (forall w' j i, (forall l, agree m (times d W (w l)) (times d W (w' l))) ->
       J part w j i = J part w' j i) /\
    frobenius L d (J part w)
    <= part_size d m L sees Q K V W_O Z kappa part * frobenius L d w.
Proof.
  intros d m L sees Q K V W_O Z kappa _ mask nonneg.
  exists (part_map d m L sees Q K V W_O Z kappa).
  split.
  - intros path w <- moves j i Hj.
    rewrite <- parts_add_up.
    apply (derivative_Sum m
      (fun a t => W_O i a * head_output d m L sees Q K V (path t) j a)).
    intros a _.
    now apply derivable_pt_lim_scal, head_derivative.
  - intros part w W.
    split; [|split].
    + intros.
      apply part_is_linear.
    + intros w' j i.
      apply part_reads.
    + now apply part_bound.
Qed.

(** Example for lem-three-parts. *)
Example moving_a_causal_head :
  let Q := sample_map 1 in let K := sample_map 2 in let V := sample_map 3 in
  let W_O := weight (sample_map 4) in
  exists J : Part -> sequence -> sequence,
  (forall path w, path 0 = sample_tokens ->
     (forall l i, derivable_pt_lim (fun t => path t l i) 0 (INR l * w l i)) ->
     forall j i, (j < 3)%nat -> derivable_pt_lim
       (fun t => times 2 W_O (head_output 2 2 3 earlier Q K V (path t) j) i) 0
       (J Values w j i + J Queries w j i + J Keys w j i)) /\
  forall part w, frobenius 3 2 (J part w)
    <= part_size 2 2 3 earlier Q K V W_O sample_tokens INR part
       * frobenius 3 2 w.
Proof.
  intros Q K V W_O.
  destruct (three_ways_to_move_a_head 2 2 3 earlier Q K V W_O sample_tokens INR)
    as (J & velocity & parts);
    auto using earlier_sees_something, pos_INR.
  exists J.
  split; [exact velocity|].
  intros.
  apply parts.
Qed.

(** * The branch *)

(** Number the 3H terms. *)
Definition by_number {T} (f : nat -> Part -> T) (i : nat) : T :=
  f (i / 3)%nat (nth (i mod 3) [Values; Queries; Keys] Keys).

Lemma over_terms_numbered H f : over_terms H f = Sum (H * 3) (by_number f).
Proof.
  rewrite Sum_rows.
  apply Sum_ext.
  intros h _.
  rewrite (Sum_ext 3 _ (fun a => f h (nth a [Values; Queries; Keys] Keys))).
  - cbn.
    ring.
  - intros a Ha.
    unfold by_number.
    now destruct (quotient_and_rest h 3 a Ha) as [-> ->].
Qed.

Lemma heads_gain d n H m sees Q K V O' Z kappa G :
  let F := Heads H m sees Q K V O' in
  well_formed n F -> (forall l, 0 <= kappa l) -> local_gain d n F Z kappa G ->
  branch_gain_le d n F Z kappa G.
Proof.
  intros F [_ mask] nonneg (P & P' & spans & ->) w.
  set (g h := part_size d m n sees (own m h Q) (own m h K) (own m h V)
                (own_columns m h O') Z kappa).
  set (J h part := part_map d m n sees (own m h Q) (own m h K) (own m h V)
                     (own_columns m h O') Z kappa part w).
  assert (matrix : forall P, weighted_sum (H * 3) (by_number g) (by_number P) =
    fun a b => over_terms H (fun h part => g h part * P h part a b)).
  { intros.
    extensionality a.
    extensionality b.
    now rewrite over_terms_numbered.
    }
  rewrite (frobenius_ext _ _ _ (fun j a => Sum (H * 3)
    (fun i => by_number J i j a))).
  - eapply Rle_trans;
      [apply (overlap_of_sequences n d d _ (by_number g) (by_number P)
                (by_number P') _ w) | right; now rewrite !matrix].
    intros i Hi.
    unfold by_number.
    set (h := (i / 3)%nat).
    set (part := nth _ _ _).
    destruct (spans h part) as [[writes columns] [reads rows]].
    { apply Nat.div_lt_upper_bound; lia. }
    split; [unfold g; apply part_size_ge_0|].
    split; [exact writes|].
    split; [exact reads|].
    split.
    + (* Π changes no combination of the columns of W_O. *)
      intros j b Hb.
      unfold J, part_map.
      set (x := fun a => Sum n _).
      unfold times at 1.
      rewrite <- dot_transpose.
      apply Sum_ext.
      intros a Ha.
      f_equal.
      unfold times.
      rewrite dot_comm.
      exact (columns a Ha b Hb).
    + (* Π' changes no inner product with a row that the term reads. *)
      unfold g.
      eapply Rle_trans; [|simple apply part_bound; assumption].
      right.
      apply frobenius_ext.
      intros j b _ _.
      unfold J.
      apply part_reads.
      intros l a Ha.
      replace (read_by _ _ _ _) with (own m h (read_by part Q K V))
        by now destruct part.
      unfold linear_map, times at 1 2.
      rewrite <- projection_swaps, !(dot_comm d _ (w l)) by exact reads.
      symmetry.
      now apply dot_agree, rows.
  - intros j i _ _.
    transitivity (over_terms H (fun h part => J h part j i));
      [|apply over_terms_numbered].
    unfold F, branch_velocity, times, dot.
    rewrite Sum_rows.
    apply Sum_ext.
    intros h _.
    unfold J.
    rewrite <- parts_add_up.
    apply Sum_ext.
    intros a Ha.
    now destruct (quotient_and_rest h m a Ha) as [-> ->].
Qed.

(** The slope given to a neuron is wrong only on a kink, and by at most 1. *)
Lemma slope_error act a b s : neuron_slope act a s ->
  Rabs (slope_towards act a b - s) <= one_if (on_kink act a).
Proof.
  unfold one_if.
  intros [[kink given] | [off slope]]; destruct truth; try tauto.
  - destruct kink as [-> _].
    cbn.
    repeat destruct Rlt_dec; try destruct Rle_dec; abs.
  - rewrite (uniqueness_limite _ _ _ _ slope (off_the_kink act a b off)).
    abs.
Qed.

Lemma token_speed d W act first second z Delta w :
  (forall r, (r < W)%nat -> neuron_slope act (affine d first z r) (Delta r)) ->
  norm d (branch_velocity d 1 (Neurons W act first second) (fun _ => z)
            (fun _ => w) O)
  <= token_gain d W act first second z Delta * norm d w.
Proof.
  intros slopes.
  unfold token_gain.
  rewrite Rmult_plus_distr_r.
  set (b := times d (weight first) w).
  set (wrong r := slope_towards act (affine d first z r) (b r) - Delta r).
  eapply (norm_split d _
    (fun i => Sum W (fun r => wrong r * b r * transpose (weight second) r i)));
    [|apply op_norm_le_frobenius|].
  - intros i _.
    rewrite times_Sum, <- Sum_plus.
    apply Sum_ext.
    intros r _.
    fold b.
    unfold times.
    rewrite dot_comm, dot_scal_r, dot_comm.
    change (dot d (weight first r) w) with (b r).
    unfold wrong, transpose.
    ring.
  - eapply Rle_trans; [apply norm_Sum|].
    rewrite <- Sum_scal_r.
    apply Sum_le.
    intros r Hr.
    rewrite norm_scal, Rabs_mult.
    eapply Rle_trans.
    + apply Rmult_le_compat_r; [nonnegative|].
      apply Rmult_le_compat; try apply Rabs_pos;
        [now apply slope_error, slopes | apply abs_dot_le].
    + right.
      ring.
Qed.

Lemma local_gain_bounds d n F Z kappa G :
  well_formed n F -> (forall l, 0 <= kappa l) -> local_gain d n F Z kappa G ->
  0 <= G /\ branch_gain_le d n F Z kappa G.
Proof.
  intros formed nonneg is_G.
  destruct F as [|W act first second].
  - split; [|now apply heads_gain].
    destruct is_G as (? & ? & _ & ->).
    nonnegative.
  - destruct is_G as (Delta & slopes & ->).
    split; [nonnegative|].
    intros w.
    apply frobenius_le_scaled; [nonnegative|].
    intros j Hj.
    eapply Rle_trans.
    { exact (token_speed d W act first second (Z j) (Delta j)
               (fun i => kappa j * w j i) (fun r => slopes j r Hj)). }
    rewrite norm_scal, Rabs_pos_eq, <- Rmult_assoc, (Rmult_comm _ (kappa j))
      by easy.
    apply Rmult_le_compat_r; [nonnegative|].
    now apply (Max_term n (fun j =>
      kappa j * token_gain d W act first second (Z j) (Delta j))).
Qed.

(** * The theorem *)

(** Twin of book-local-bound. *)
Theorem local_bound :
  forall (d n : nat) (eps : R) (N : LayerNorm R) (F : Branch) (X : sequence) G,
  (1 <= d)%nat -> 0 < eps -> well_formed n F ->
  (local_gain d n (fold_branch d N F) (normalized d eps X)
     (fun l => kappa_of d eps (X l)) G ->
   slope_le d n (pre_ln d n eps N F) X (1 + G)) /\
  (local_gain d n F X (fun _ => 1) G ->
   slope_le d n (post_ln d n eps N F) X
     (top_gain d N * kappa_at d n eps (residual d n F X) * (1 + G))).
Proof.
  intros d n eps N F X G Hd Heps formed.
  split; intros is_G.
  - apply local_gain_bounds in is_G as [HG gain];
      auto using folded_well_formed, Rlt_le, kappa_of_pos.
    now apply pre_ln_slope.
  - apply local_gain_bounds in is_G as [_ gain]; auto using Rle_0_1.
    now apply post_ln_slope.
Qed.
(** Reading of book-local-bound: [local_gain] says that G is the book's number,
    for any projections, and any slopes on kinks, that the book allows. A slope
    bounds the one-sided velocity in every direction, which exists even on a
    kink, and so bounds the Jacobian wherever there is one. *)

(** * An example *)

(** Such a number always exists: Π may be the identity. *)
Lemma local_gain_exists d n F Z kappa : exists G, local_gain d n F Z kappa G.
Proof.
  destruct F as [|W act first second]; eexists.
  - assert (everything : forall k x, projects_on_span d k (axis REALS) x).
    { repeat split;
        [|intros y a; apply dot_axis | intros a _ b; apply dot_axis].
      intros a b _ _.
      unfold axis.
      now rewrite Nat.eqb_sym. }
    exists (fun _ _ => axis REALS), (fun _ _ => axis REALS).
    split; [auto | reflexivity].
  - exists (fun j r => slope_towards act (affine d first (Z j) r) 0).
    split; [|reflexivity].
    intros j r _ _.
    set (a := affine _ _ _ _).
    destruct (classic (on_kink act a)) as [kink | off];
      [left | right; auto using off_the_kink].
    split; [exact kink|].
    destruct kink as [-> _].
    cbn.
    repeat destruct Rlt_dec; try destruct Rle_dec; auto.
Qed.

(** Example for book-local-bound. *)
Example heads_and_a_neuron_on_its_kink :
  let X := sample_tokens in
  let F := Neurons 3 ReLU (sample_map 1) (sample_map 2) in
  (exists G, local_gain 2 3 (fold_branch 2 sample_norm sample_heads)
               (normalized 2 (/ 4) X) (fun l => kappa_of 2 (/ 4) (X l)) G /\
     slope_le 2 3 (pre_ln 2 3 (/ 4) sample_norm sample_heads) X (1 + G)) /\
  on_kink ReLU (affine 2 (sample_map 1) (X O) O) /\
  exists G, local_gain 2 3 F X (fun _ => 1) G /\
    slope_le 2 3 (post_ln 2 3 (/ 4) sample_norm F) X
      (top_gain 2 sample_norm * kappa_at 2 3 (/ 4) (residual 2 3 F X)
        * (1 + G)).
Proof.
  intros X F.
  split; [|split].
  - edestruct local_gain_exists as (G & is_G).
    exists G.
    split; [exact is_G|].
    apply local_bound; auto using sample_heads_formed.
    lra.
  - split; [reflexivity|].
    unfold affine, X, sample_tokens.
    cbn.
    ring.
  - edestruct local_gain_exists as (G & is_G).
    exists G.
    split; [exact is_G|].
    apply local_bound; [lia | lra | exact I | exact is_G].
Qed.
